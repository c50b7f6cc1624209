// Who may see an entity or an event, as plain data.
import type { Tile } from './tiling.js';

/** An instance or a floor. Undefined is the default space. */
export type Space = string | undefined;

/** A tile of a space, with how far a viewer there sees, or from how far an entity there is seen. */
export interface Place extends Tile {
  readonly space: Space;
  /** In tiles. Between a viewer and an entity, the larger of the two counts. */
  readonly range: number;
}

/** In place of a `Place`, for what is seen from anywhere, in any space. */
export const EVERYWHERE = 'everywhere';

/** 32 bits, of which a viewer's mask must share one. `null` admits every viewer. */
export type Mask = number | null;

export interface Audience {
  /** Undefined if only the owner and the channels see it. */
  readonly place: Place | typeof EVERYWHERE | undefined;
  /** It limits who sees it by place and by channel, but not the owner. */
  readonly mask: Mask;
  /** A viewer's id. */
  readonly owner: string | undefined;
  readonly channels: readonly string[];
}

export const NO_CHANNELS: readonly string[] = Object.freeze([]);

export const NOBODY: Audience = {
  place: undefined,
  mask: null,
  owner: undefined,
  channels: NO_CHANNELS,
};

export function admits(mask: Mask, viewerMask: number): boolean {
  return mask === null || (mask & viewerMask) !== 0;
}

export function isSamePlace(a: Audience['place'], b: Audience['place']): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  return a.column === b.column && a.row === b.row && a.space === b.space && a.range === b.range;
}

export function isSameList(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a === b || (a.length === b.length && a.every((item, i) => item === b[i]));
}

export function isSameAudience(a: Audience, b: Audience): boolean {
  return (
    isSamePlace(a.place, b.place) &&
    a.mask === b.mask &&
    a.owner === b.owner &&
    isSameList(a.channels, b.channels)
  );
}
