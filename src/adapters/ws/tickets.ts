import { createHmac, timingSafeEqual } from 'node:crypto';
import { ArborcastError } from '../../errors.js';
import { rule } from '../../options.js';

const MIN_SECRET_LENGTH = 16;

export const ADDRESS = rule(
  'an address that begins with ws:// or wss:// and has no #',
  (value) => typeof value === 'string' && /^wss?:\/\/[^#]*$/.test(value) && URL.canParse(value),
);

/** What a ticket says: that `id` may connect to the node `to`, as a viewer's client or as another node. */
export interface Claims {
  readonly to: string;
  readonly role: 'client' | 'link';
  readonly id: string;
  /** For a client: what `origin.keyOf` gave. */
  readonly key?: string | undefined;
}

/** Issues and checks tickets: addresses with claims that expire, signed by HMAC-SHA256 with the fleet's secret. */
export class Tickets {
  readonly #secret: string;
  readonly #lifetimeMs: number;

  constructor(secret: string, lifetimeMs = 30_000) {
    if (typeof secret !== 'string' || secret.length < MIN_SECRET_LENGTH)
      throw new ArborcastError(
        'INVALID_OPTION',
        `The secret must be text of at least ${MIN_SECRET_LENGTH} characters.`,
      );
    this.#secret = secret;
    this.#lifetimeMs = lifetimeMs;
  }

  issue(address: string, claims: Claims): string {
    const json = JSON.stringify({ ...claims, expiresAt: Date.now() + this.#lifetimeMs });
    const body = Buffer.from(json).toString('base64url');
    const url = new URL(address);
    url.searchParams.set('ticket', `${body}.${this.#sign(body)}`);
    return url.href;
  }

  /** The claims in a request's path, if they are signed, are for the node `to`, and have not expired. */
  check(path: string, to: string): Claims | undefined {
    const ticket = new URLSearchParams(path.slice(path.indexOf('?') + 1)).get('ticket') ?? '';
    const [body] = ticket.split('.');
    const [shown, right] = [ticket, `${body}.${this.#sign(body)}`].map((text) => Buffer.from(text));
    if (shown.length !== right.length || !timingSafeEqual(shown, right)) return undefined;
    const claims = JSON.parse(Buffer.from(body, 'base64url').toString());
    return claims.to === to && Date.now() < claims.expiresAt ? claims : undefined;
  }

  #sign(body: string): string {
    return createHmac('sha256', this.#secret)
      .update(`arborcast ticket ${body}`)
      .digest('base64url');
  }
}
