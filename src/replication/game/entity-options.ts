// The options that say who sees an entity, and their checks.
import { ArborcastError, show } from '../../errors.js';
import { encodeName, ID, type NodeId, toId } from '../../ids.js';
import { isSameList, type Mask, NO_CHANNELS, type Space } from '../../interest/audience.js';
import { MAX_RANGE } from '../../interest/tiling.js';
import { checkOptions, LIST, numeric, orNull, type Rules, wholeBetween } from '../../options.js';
import { MAX_ENTITY_CHANNELS, MAX_NAME_BYTES, MAX_PAYLOAD_BYTES } from '../../wire/limits.js';

/** An entity keeps each option until it is given another, or `null` for none. */
export interface Visibility {
  /** Only viewers whose mask shares a bit with this one see it. */
  readonly mask?: number | null | undefined;
  /** This viewer always sees it, at the full rate, whatever its mask, place or space. */
  readonly owner?: NodeId | null | undefined;
  /** Their members see it wherever they are, at the full rate, if its mask admits them. */
  readonly channels?: Iterable<NodeId> | null | undefined;
  /** Its weight among the entities that share a capped viewer's bytes. Default: 1. */
  readonly priority?: number | null | undefined;
}

/** The options of an entity with a position. */
export interface EntityOptions extends Visibility {
  /** Its instance or floor. Nothing is seen by distance from another space. */
  readonly space?: NodeId | null | undefined;
  /** It is seen from this many tiles away, where that is more than the viewer's range. */
  readonly range?: number | null | undefined;
  /** It is on this entity's tile and in its space, and is updated in the same ticks, like a rider. */
  readonly parent?: NodeId | null | undefined;
}

/** An entity's options, checked and with their defaults. */
export interface EntitySettings {
  readonly mask: Mask;
  readonly owner: string | undefined;
  readonly channels: readonly string[];
  readonly priority: number;
  readonly space: Space;
  readonly range: number;
  readonly parent: string | undefined;
}

export const DEFAULT_SETTINGS: EntitySettings = {
  mask: null,
  owner: undefined,
  channels: NO_CHANNELS,
  priority: 1,
  space: undefined,
  range: 0,
  parent: undefined,
};

export const MASK = numeric(
  'a 32-bit whole number',
  (mask) => Number.isInteger(mask) && mask >= -(2 ** 31) && mask < 2 ** 32,
);
export const RANGE = wholeBetween(0, MAX_RANGE);

export const VISIBILITY_RULES: Rules<Visibility> = {
  mask: orNull(MASK),
  owner: orNull(ID),
  channels: orNull(LIST),
  priority: orNull(numeric('a number from 0.000001 to 1000000', (n) => n >= 1e-6 && n <= 1e6)),
};
export const ENTITY_RULES: Rules<EntityOptions> = {
  ...VISIBILITY_RULES,
  space: orNull(ID),
  range: orNull(RANGE),
  parent: orNull(ID),
};

/** The settings with some options changed. The very same object comes back if they change nothing. */
export function withOptions(
  settings: EntitySettings,
  options: EntityOptions,
  hasPosition: boolean,
): EntitySettings {
  if (repeats(options, settings, hasPosition)) return settings;
  if (hasPosition) checkOptions('An entity', options, ENTITY_RULES);
  else checkOptions<Visibility>('An entity without a position', options, VISIBILITY_RULES);
  const { mask, owner, channels, priority, space, range, parent } = options;
  return {
    mask: mask === undefined ? settings.mask : mask && mask | 0,
    owner: owner === undefined ? settings.owner : toViewerId(owner),
    channels:
      channels === undefined
        ? settings.channels
        : toChannels(channels, 'An entity', MAX_ENTITY_CHANNELS),
    priority: priority === undefined ? settings.priority : (priority ?? 1),
    space: space === undefined ? settings.space : toSpace(space),
    range: range === undefined ? settings.range : (range ?? 0),
    parent: parent === undefined ? settings.parent : toOptionalId(parent),
  };
}

/** Games pass the same options with every state. What equals a checked setting needs no check. */
function repeats(options: EntityOptions, settings: EntitySettings, hasPosition: boolean): boolean {
  if (typeof options !== 'object' || options === null) return false;
  for (const name in options) {
    let isSame = false;
    if (name === 'mask') isSame = options.mask === settings.mask;
    else if (name === 'owner') isSame = isSameId(options.owner, settings.owner);
    else if (name === 'channels')
      isSame = Array.isArray(options.channels) && isSameList(options.channels, settings.channels);
    else if (name === 'priority') isSame = options.priority === settings.priority;
    else if (!hasPosition) return false;
    else if (name === 'space') isSame = isSameId(options.space, settings.space);
    else if (name === 'range') isSame = options.range === settings.range;
    else if (name === 'parent') isSame = isSameId(options.parent, settings.parent);
    if (!isSame) return false;
  }
  return true;
}

function isSameId(given: NodeId | null | undefined, id: string | undefined): boolean {
  return (Number.isFinite(given) ? String(given) : (given ?? undefined)) === id;
}

function toOptionalId(value: NodeId | null): string | undefined {
  return value === null ? undefined : toId(value);
}

export function toViewerId(value: NodeId | null): string | undefined {
  const id = toOptionalId(value);
  if (id !== undefined) encodeName("The viewer's id", id, MAX_PAYLOAD_BYTES);
  return id;
}

export function toSpace(value: NodeId | null): Space {
  const name = toOptionalId(value);
  if (name !== undefined) encodeName('The space', name, MAX_NAME_BYTES);
  return name;
}

/** Checks a list of channels, and drops its repeats. `owner` is what an error calls their holder. */
export function toChannels(
  values: Iterable<NodeId> | null,
  owner: string,
  limit: number,
): readonly string[] {
  const names = new Set<string>();
  for (const value of values ?? []) {
    const name = toId(value);
    encodeName('The channel', name, MAX_NAME_BYTES);
    if (names.add(name).size > limit)
      throw new ArborcastError(
        'TOO_LARGE',
        `${owner} can have ${limit} channels, and ${show(name)} is one more.`,
      );
  }
  return names.size > 0 ? [...names] : NO_CHANNELS;
}
