import { show } from '../errors.js';
import type { Listing } from './listing.js';

/** Makes one node of ids that look the same, and differ only in how their accents and spaces are encoded. */
export function withOneSpelling(listing: Listing): Listing {
  const ids = new Set(listing.nodes);
  for (const { source, target } of listing.links) ids.add(source).add(target);
  const chosen = new Map<string, string>();
  const respelt = new Map<string, string>();
  for (const id of ids) {
    const plain = id.normalize().replace(/\s/g, ' ').trim();
    if (!chosen.has(plain)) chosen.set(plain, ids.has(plain) ? plain : id);
    if (chosen.get(plain) !== id) respelt.set(id, chosen.get(plain) as string);
  }
  if (respelt.size === 0) return listing;
  const spell = (id: string): string => respelt.get(id) ?? id;
  const notes = [...new Set(respelt.values())].map(
    (id) =>
      `${show(id)} is written with its accents or spaces in more than one way, and taken for one node.`,
  );
  return {
    ...listing,
    nodes: listing.nodes.map(spell),
    links: listing.links.map((link) => ({
      ...link,
      source: spell(link.source),
      target: spell(link.target),
    })),
    notes: [...(listing.notes ?? []), ...notes.slice(0, 3)],
  };
}
