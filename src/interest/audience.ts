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

/** The options of one entity or event that admit or exclude viewers wherever they are. */
export interface Access {
  /** It limits who sees it in any way but as its owner. */
  readonly mask: Mask;
  /** A viewer's id. */
  readonly owner: string | undefined;
  readonly channels: readonly string[];
}

/** The owners, the channels and the longest range in a family. They show no member to anyone, but set one rate for all members. */
export interface Relatives {
  readonly owners: readonly string[];
  readonly channels: readonly string[];
  readonly range: number;
}

export interface Audience extends Access {
  /** Undefined if only the owner and the channels see it. */
  readonly place: Place | typeof EVERYWHERE | undefined;
  /** The access of an entity's parent, of that one's parent, and so on. Each decides for the viewers that those before it leave open. */
  readonly ancestors: readonly Access[];
  /** The other members of the entity's family, listed only where they would otherwise be thinned differently. */
  readonly relatives: Relatives | undefined;
}

export const NO_CHANNELS: readonly string[] = Object.freeze([]);
export const NO_ANCESTORS: readonly Access[] = [];

export const NOBODY: Audience = {
  place: undefined,
  mask: null,
  owner: undefined,
  channels: NO_CHANNELS,
  ancestors: NO_ANCESTORS,
  relatives: undefined,
};

/** Whether some mask, its own or an ancestor's, may keep it from a subscriber of its topics. */
export function hasMask({ mask, ancestors }: Audience): boolean {
  return (
    mask !== null || (ancestors.length > 0 && ancestors.some((access) => access.mask !== null))
  );
}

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

export function isSameAccess(a: Access, b: Access): boolean {
  return a.mask === b.mask && a.owner === b.owner && isSameList(a.channels, b.channels);
}

export function isSameAudience(a: Audience, b: Audience): boolean {
  return (
    isSamePlace(a.place, b.place) &&
    isSameAccess(a, b) &&
    a.ancestors.length === b.ancestors.length &&
    a.ancestors.every((access, i) => isSameAccess(access, b.ancestors[i])) &&
    isSameRelatives(a.relatives, b.relatives)
  );
}

function isSameRelatives(a: Relatives | undefined, b: Relatives | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return (
    a.range === b.range && isSameList(a.owners, b.owners) && isSameList(a.channels, b.channels)
  );
}
