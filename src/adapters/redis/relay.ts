import { randomInt } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { NodeId } from '../../ids.js';
import { report } from '../../listeners.js';
import { checkValue, rule } from '../../options.js';
import { type RelayLink, relayName } from '../../relay/links.js';
import { Relay } from '../../relay/relay.js';
import { Writer } from '../../world/writer.js';
import { type Attachment, Connection, Names, type RedisOptions } from './connection.js';

const RELAY = rule(
  'a Relay that is not on Redis yet',
  (value) => value instanceof Relay && !value.subscriber,
);

/** Announces a relay to the origin on a Redis server, and keeps it subscribed to the tiles that its viewers see. */
export async function attachRelay(
  relay: Relay,
  id: NodeId,
  redis: Redis,
  options: RedisOptions = {},
): Promise<Attachment> {
  checkValue('The first argument', relay, RELAY);
  const name = relayName(id);
  const names = new Names(options);
  const connection = new Connection(redis, (error) => report(relay, error, 'Redis'));

  // A later start has a higher number.
  const instance = 128 * Date.now() + randomInt(128);
  const send = (status: Uint8Array): void => {
    const writer = new Writer();
    writer.text(name);
    writer.number(instance);
    writer.sized(status);
    connection.publish(names.origin, writer.bytes.subarray(0, writer.length));
  };
  let link: RelayLink | undefined;
  // Garbage on a channel closes the link, but there is no socket to blame, so the link opens again.
  const open = (): RelayLink => {
    link ??= relay.link(relay.origin, { send, onClose: () => (link = undefined) });
    return link;
  };
  const greet = (): void => void (link ? relay.greet() : open());

  await connection.open(
    names.relay(name),
    (message) => open().receive(message),
    () => {},
    greet,
  );
  relay.subscriber = (changes, lastTier, confirm) => {
    const wanted: string[] = [];
    const unwanted: string[] = [];
    for (const [group, nearest] of changes) {
      for (let tier = 0; tier <= lastTier; tier++)
        (tier >= nearest ? wanted : unwanted).push(names.topic(group, tier));
    }
    connection.unsubscribe(unwanted);
    connection.subscribe(wanted, confirm);
  };
  greet();
  return {
    async close() {
      relay.subscriber = undefined;
      link?.close();
      connection.close();
    },
  };
}
