/**
 * Why a group needs a new plan: its members changed; a link changed so much that a better tree is likely;
 * something else changed in the network; or a link's weights wavered slightly.
 */
export type Cause = 'members' | 'marked' | 'network' | 'jitter';

/** What is asked of one group. */
export class GroupEdit {
  /** By node, in the order of asking: the role in which it joins, or that it leaves. */
  readonly requests = new Map<string, 'member' | 'homed leaf' | 'leave'>();
  /** Set if the network has changed under the group. */
  cause: Cause | undefined;
}

/**
 * All that one call asks of a `GroupManager`, as plain data. Filling it in changes nothing; the manager's
 * `commit` carries out all of it or none.
 */
export class Transaction {
  /** By the name of the group. */
  readonly edits = new Map<string, GroupEdit>();
  /** Leaves that need a home from now on, that no longer do, and whose links have changed. */
  readonly arrivals: string[] = [];
  readonly departures: string[] = [];
  readonly relinked: string[] = [];
  /** Whether a link has changed among the root and the pool, or one of them has come or gone. */
  isBackboneChanged = false;
  /** A node that is still in the network, but is to be treated as gone. */
  failing: string | undefined;

  /** One who is in the group already, in either role, stays as it is. */
  join(group: string, id: string, role: 'member' | 'homed leaf' = 'member'): this {
    this.edit(group).requests.set(id, role);
    return this;
  }

  leave(group: string, id: string): this {
    this.edit(group).requests.set(id, 'leave');
    return this;
  }

  edit(group: string): GroupEdit {
    let edit = this.edits.get(group);
    if (!edit) {
      edit = new GroupEdit();
      this.edits.set(group, edit);
    }
    return edit;
  }
}
