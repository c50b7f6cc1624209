// The names of a broker's channels. Users' text is percent-encoded, so that no two names collide and none is a pattern.
import type { Space } from '../interest/audience.js';
import type { Topic } from '../interest/topics.js';

/** Where relays send their statuses. */
export const ORIGIN_CHANNEL = 'origin';

export function relayChannel(relay: string): string {
  return `relay:${escapeName(relay)}`;
}

/** Only a tile has a channel for each tier. */
export function topicChannel({ kind, place, name }: Topic<unknown>, tier: number): string {
  if (!place) return kind === 'space' ? `${spacePrefix(name)}all` : withName(kind, name);
  const range = place.range > 0 ? `,${place.range}` : '';
  return `${spacePrefix(place.space)}tile:${place.column},${place.row}${range}:${tier}`;
}

/** Leaves only letters, digits, `_` and `-` as they are. */
export function escapeName(name: string): string {
  return encodeURIComponent(name).replace(
    /[.!~*'()]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

function spacePrefix(space: Space): string {
  return space === undefined ? '' : `${withName('space', space)}:`;
}

function withName(kind: string, name: string | undefined): string {
  return name === undefined ? kind : `${kind}:${escapeName(name)}`;
}
