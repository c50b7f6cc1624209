import { expect } from 'vitest';

/** What a backend knows: the edges that a manager's changes add up to. */
export class Replica {
  groups = new Map();
  version = 0;

  /** The pairs that `opened` and `closed` add up to. */
  connections = new Set();

  /** Takes all changes of one call. */
  apply(changes) {
    const wasOpen = new Set(this.connections);
    for (const change of changes.flatMap((own) => [own, ...(own.others ?? [])])) {
      const { group, version, root, added, removed, opened, closed, detached } = change;
      const isEmpty = added.length + removed.length === 0;
      expect(version).toBeGreaterThanOrEqual(this.version + (isEmpty ? 0 : 1));
      this.version = version;
      const { parents } = this.of(group);
      for (const [parent, child] of removed) {
        expect(parents.get(child)).toBe(parent);
        parents.delete(child);
      }
      for (const [parent, child] of added) {
        expect([parents.has(child), parent === root || parents.has(parent)]).toEqual([false, true]);
        parents.set(child, parent);
      }
      for (const pair of opened.map(pairOf)) {
        expect(wasOpen.has(pair) || this.connections.has(pair)).toBe(false);
        this.connections.add(pair);
      }
      for (const pair of closed.map(pairOf))
        expect(wasOpen.has(pair) && this.connections.delete(pair)).toBe(true);
      this.groups.set(group, { parents, detached, root });
    }
  }

  /** The pairs that the edges of all groups need. */
  neededConnections() {
    return new Set([...this.groups.values()].flatMap(({ parents }) => [...parents].map(pairOf)));
  }

  of(group) {
    return this.groups.get(group) ?? { parents: new Map(), detached: [] };
  }
}

function pairOf(ends) {
  return JSON.stringify(ends.toSorted());
}

export function parentsOf(tree) {
  return new Map(tree?.edges.map(([parent, child]) => [child, parent]));
}
