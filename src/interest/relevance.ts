import { type Access, type Audience, admits, EVERYWHERE, type Place } from './audience.js';
import type { Tiling } from './tiling.js';
import type { Topic } from './topics.js';

/** The rings round a viewer in which update rates fall, numbered outwards from 0. */
export interface Rings {
  readonly last: number;
  /** Whether the last ring has no end. */
  readonly isUnlimited: boolean;
  /** The ring at a distance in tiles, up to the grid's range. */
  at(distance: number): number;
}

/** What decides what a viewer sees. */
export interface Sight {
  /** The viewer's id. */
  readonly viewer: string;
  /** Undefined while it has no position. */
  readonly place: Place | undefined;
  readonly mask: number;
  readonly channels: ReadonlySet<string>;
}

/** The rules of who sees what. Each answer is a tier, where 0 is the full rate, or infinity for "not at all". */
export class Relevance {
  readonly #tiling: Tiling;
  readonly #rings: Rings;

  constructor(tiling: Tiling, rings: Rings) {
    this.#tiling = tiling;
    this.#rings = rings;
  }

  /** The best of the ways in which a viewer belongs to an audience. */
  tierOf(sight: Sight, audience: Audience): number {
    const admission = admissionTo(audience, sight);
    if (admission !== undefined) return admission ? 0 : Infinity;
    const { place, relatives } = audience;
    const tier = this.tierBetween(sight.place, place);
    if (relatives === undefined || tier === Infinity) return tier;
    if (relatives.owners.includes(sight.viewer) || isInChannel(sight, relatives.channels)) return 0;
    return this.tierBetween(sight.place, { ...(place as Place), range: relatives.range });
  }

  /** The tier in which a viewer subscribes to a topic that can have members. */
  tierOfTopic(sight: Sight, { kind, place, name }: Topic<unknown>): number {
    if (kind === 'tile') return this.tierBetween(sight.place, place);
    if (kind === 'channel') return sight.channels.has(name as string) ? 0 : Infinity;
    return kind === 'global' || (kind === 'viewer' && name === sight.viewer) ? 0 : Infinity;
  }

  /** The tier by place alone. A range beyond the grid's extends the last tier that has a range. */
  tierBetween(from: Place | undefined, to: Audience['place']): number {
    if (typeof to !== 'object') return to === EVERYWHERE ? 0 : Infinity;
    if (from === undefined || from.space !== to.space) return Infinity;
    const rings = this.#rings;
    const distance = this.#tiling.distance(from, to.column, to.row);
    if (distance > from.range && distance > to.range)
      return rings.isUnlimited ? rings.last : Infinity;
    return rings.at(Math.min(distance, this.#tiling.range));
  }
}

/** Whether a viewer would belong to an audience if it stood near enough. */
export function isPermitted(sight: Sight, audience: Audience): boolean {
  return admissionTo(audience, sight) ?? isInSpace(sight, audience);
}

/** Whether an audience treats all viewers with this one's mask and space alike, whatever their ids and channels. */
export function isPublic(sight: Sight, audience: Audience): boolean {
  const admitsViewer = ({ mask }: Access): boolean => admits(mask, sight.mask);
  return (
    admitsViewer(audience) && audience.ancestors.every(admitsViewer) && isInSpace(sight, audience)
  );
}

/** Whether these options admit a viewer wherever it is, or exclude it. Undefined if they leave that open. */
export function admissionBy({ owner, mask, channels }: Access, sight: Sight): boolean | undefined {
  if (owner !== undefined && owner === sight.viewer) return true;
  if (!admits(mask, sight.mask)) return false;
  return isInChannel(sight, channels) || undefined;
}

/** Whether an audience's own options admit a viewer, or else its ancestors'. Undefined leaves it to the viewer's place. */
function admissionTo(audience: Audience, sight: Sight): boolean | undefined {
  const { ancestors } = audience;
  let admission = admissionBy(audience, sight);
  for (let i = 0; admission === undefined && i < ancestors.length; i++)
    admission = admissionBy(ancestors[i], sight);
  return admission;
}

function isInSpace(sight: Sight, { place }: Audience): boolean {
  return place === EVERYWHERE || (!!place && place.space === sight.place?.space);
}

function isInChannel(sight: Sight, channels: readonly string[]): boolean {
  for (let i = 0; i < channels.length; i++) if (sight.channels.has(channels[i])) return true;
  return false;
}
