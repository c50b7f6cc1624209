import { expect } from 'vitest';

/** What a backend knows: the edges that a manager's changes add up to. */
export class Replica {
  groups = new Map();
  version = 0;

  apply(changes) {
    for (const { group, version, added, removed, detached } of changes) {
      const isEmpty = added.length + removed.length === 0;
      expect(version).toBeGreaterThanOrEqual(this.version + (isEmpty ? 0 : 1));
      this.version = version;
      const { parents } = this.of(group);
      for (const [parent, child] of removed) {
        expect(parents.get(child)).toBe(parent);
        parents.delete(child);
      }
      for (const [parent, child] of added) {
        expect(parents.has(child)).toBe(false);
        parents.set(child, parent);
      }
      this.groups.set(group, { parents, detached });
    }
  }

  of(group) {
    return this.groups.get(group) ?? { parents: new Map(), detached: [] };
  }
}

export function parentsOf(tree) {
  return new Map(tree?.edges.map(([parent, child]) => [child, parent]));
}
