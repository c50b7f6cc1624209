// The results of RIPE Atlas ping measurements. Each is a few packets from one probe to one address.
import { show } from '../../errors.js';
import { sum } from '../links/statistics.js';
import { fileError, type ListedLink } from '../listing.js';
import { isObject } from './syntax.js';

/** A probe goes by its id, since many share a private address behind their routers. */
export const ATLAS_ENDS = { source: 'prb_id', target: 'dst_addr' } as const;

export function isAtlasResult(item: unknown): boolean {
  return isObject(item) && 'prb_id' in item && ('dst_addr' in item || 'dst_name' in item);
}

/** Completes a result's attributes with a target and an `avg`, and counts its packets. */
export function probeOfAtlas(attributes: Map<string, unknown>): {
  attributes: Map<string, unknown>;
  tally: ListedLink['tally'];
} {
  const type = attributes.get('type') ?? 'ping';
  if (type !== 'ping')
    throw fileError(
      `These are RIPE Atlas results of the type ${show(type)}. Only those of ping are read.`,
    );
  const result = attributes.get('result');
  const packets = Array.isArray(result) ? result.filter(isObject).filter(({ dup }) => !dup) : [];
  const times = packets.flatMap(({ rtt }) => (typeof rtt === 'number' ? rtt : []));
  // A name that could not be resolved has no address.
  attributes.set('dst_addr', attributes.get('dst_addr') || attributes.get('dst_name'));
  if (!attributes.has('avg'))
    attributes.set('avg', times.length > 0 ? sum(times) / times.length : null);
  attributes.delete('result');
  const [sent, answered] = [
    attributes.get('sent') ?? packets.length,
    attributes.get('rcvd') ?? times.length,
  ].map(Number);
  return { attributes, tally: sent >= answered ? { answered, lost: sent - answered } : undefined };
}
