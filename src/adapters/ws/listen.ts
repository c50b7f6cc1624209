import { ArborcastError, show } from '../../errors.js';
import { toId } from '../../ids.js';
import { type NodeId, Origin, type Pings } from '../../index.js';
import { report } from '../../listeners.js';
import { BOOLEAN, checkOptions, checkValue, PORT, POSITIVE, rule, TEXT } from '../../options.js';
import { checkIsReachable, NodeServer } from './node-server.js';
import type { PacingOptions } from './pacing.js';
import { ADDRESS, Tickets } from './tickets.js';

export interface ListenOptions extends Pick<PacingOptions, 'capToLink'> {
  /** Signs the tickets. The relays have the same. At least 16 characters. */
  readonly secret: string;
  /** Default: `127.0.0.1`. */
  readonly host?: string | undefined;
  /** Default: any free one. */
  readonly port?: number | undefined;
  /** Where clients reach this port, which they do only when no relay can take them. Default: the host and the port. */
  readonly url?: string | undefined;
  /** How long a ticket is valid. Default: 30,000. */
  readonly ticketMs?: number | undefined;
}

export interface OriginServer {
  readonly url: string;
  /** The address at which a viewer's client may connect to its home for a short while. `pings` are as for `origin.assign`. */
  ticket(viewer: NodeId, pings?: Pings): string;
  close(): Promise<void>;
}

const ORIGIN = rule('an Origin', (value) => value instanceof Origin);
/** `Tickets` checks it, with a message that does not quote it. */
const SECRET = rule('text', () => true);

/** Accepts the links of `arborcast relay` processes, issues tickets, and sends clients on when their viewers move. */
export async function listen(origin: Origin, options: ListenOptions): Promise<OriginServer> {
  checkValue('The first argument', origin, ORIGIN);
  checkOptions('listen', options, {
    secret: SECRET,
    host: TEXT,
    port: PORT,
    url: ADDRESS,
    ticketMs: POSITIVE,
    capToLink: BOOLEAN,
  });
  const { secret, host = '127.0.0.1', port = 0, ticketMs } = options;
  const tickets = new Tickets(secret, ticketMs);
  checkIsReachable(host, options.url, 'the option url');
  const server = new NodeServer({ id: origin.id, tickets, capToLink: options.capToLink });
  const bound = await server.listen(host, port);
  const url = options.url ?? bound;
  server.serve(origin);

  const ticketFor = (id: string, home: string): string => {
    const address =
      home === origin.id ? url : origin.stats().relays.find((relay) => relay.id === home)?.address;
    if (address === undefined || !ADDRESS.accepts(address))
      throw new ArborcastError(
        'INVALID_STATE',
        `The relay ${show(home)} has not given a ws:// or wss:// address.`,
      );
    return tickets.issue(address, { to: home, role: 'client', id, key: origin.keyOf(id) });
  };
  const onMove = (viewer: string, home: string): void => {
    try {
      origin.redirect(viewer, ticketFor(viewer, home));
    } catch (error) {
      report(origin, error, viewer);
    }
  };
  origin.on('move', onMove);
  return {
    url,
    ticket: (viewer, pings) => ticketFor(toId(viewer), origin.assign(viewer, pings)),
    close() {
      origin.off('move', onMove);
      return server.close();
    },
  };
}
