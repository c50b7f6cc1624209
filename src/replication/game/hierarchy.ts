interface Member<Item> {
  readonly id: string;
  /** The entity whose tile it is on, which may be itself. Undefined while that is to be worked out. */
  root: Item | undefined;
}

const NO_CHILDREN: ReadonlySet<never> = new Set();

/** Which entities name which as their parent. A parent need not exist. */
export class Hierarchy<Item extends Member<Item>> {
  /** The parent that counts now, if any does. */
  readonly parentOf: (item: Item) => Item | undefined;
  /** The children, by their parent's id. */
  readonly #children = new Map<string, Set<Item>>();

  constructor(parentOf: (item: Item) => Item | undefined) {
    this.parentOf = parentOf;
  }

  childrenOf({ id }: Item): ReadonlySet<Item> {
    return this.#children.get(id) ?? NO_CHILDREN;
  }

  move(child: Item, from: string | undefined, to: string | undefined): void {
    if (from === to) return;
    const siblings = from === undefined ? undefined : this.#children.get(from);
    if (siblings?.delete(child) && siblings.size === 0) this.#children.delete(from as string);
    if (to !== undefined)
      this.#children.set(to, (this.#children.get(to) ?? new Set<Item>()).add(child));
  }

  /** From its root down to itself, by the parents as they are now, whatever roots were noted before. It notes none. */
  lineageOf(item: Item): Item[] {
    const chain = new Set<Item>();
    let top = item;
    while (!chain.has(top)) {
      chain.add(top);
      top = this.parentOf(top) ?? top;
    }
    const upwards = [...chain];
    return upwards.slice(0, upwards.indexOf(top) + 1).reverse();
  }

  /** Follows the parents up, and notes the root on the way. An entity in a cycle of parents is its own root. */
  rootOf(item: Item): Item {
    if (!item.root && !this.parentOf(item)) item.root = item;
    if (item.root) return item.root;
    const chain = new Set<Item>();
    let top = item;
    while (!top.root && !chain.has(top)) {
      chain.add(top);
      top = this.parentOf(top) ?? top;
    }
    const root = top.root ?? top;
    let isInCycle = false;
    for (const member of chain) {
      isInCycle ||= member === top;
      member.root = isInCycle ? member : root;
    }
    return root;
  }

  /** A root and its descendants, breadth first. */
  familyOf(root: Item): Item[] {
    const members = [root];
    for (const member of members)
      for (const child of this.childrenOf(member))
        if (this.rootOf(child) !== child) members.push(child);
    return members;
  }
}
