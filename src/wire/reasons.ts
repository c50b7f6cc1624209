import type { Reader } from './reader.js';

/** Why a connection has ended. Between an origin and a relay, each travels as its index. */
export const REASONS = [
  'closed',
  'replaced',
  'overflow',
  'refused',
  'flood',
  'unfed',
  'invalid',
  'failed',
] as const;

/** `closed` if the client or its transport has ended the connection, and else why the library has. */
export type DisconnectReason = (typeof REASONS)[number];

/** Why the library has ended a connection. */
export type CloseReason = Exclude<DisconnectReason, 'closed'>;

export function readReason(reader: Reader): DisconnectReason {
  const reason = REASONS.at(reader.varint());
  if (!reason) throw reader.error('a connection has ended for an unknown reason');
  return reason;
}
