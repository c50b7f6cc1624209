import type { Path } from '../../wire/messages.js';

/** The paths on which recent ticks' packets were sent, to tell who is left waiting when a relay that forwards is lost. */
export class PathsInFlight {
  #ticks: { readonly tick: number; readonly paths: readonly Path[] }[] = [];

  /** `completedTick` is the last that every relay on those paths has completed. */
  add(tick: number, paths: readonly Path[], completedTick: number): void {
    this.#ticks = this.#ticks.filter((sent) => sent.tick > completedTick);
    if (paths.length > 0) this.#ticks.push({ tick, paths });
  }

  /** By relay: the last tick of which a packet was to reach it through `forwarder`. */
  lastTicksThrough(forwarder: string): Map<string, number> {
    const lastTicks = new Map<string, number>();
    const visit = ({ next }: Path, tick: number, isBelow: boolean): void => {
      for (const [relay, path] of next) {
        if (isBelow && path.isForNode) lastTicks.set(relay, tick);
        visit(path, tick, isBelow || relay === forwarder);
      }
    };
    for (const { tick, paths } of this.#ticks) for (const path of paths) visit(path, tick, false);
    return lastTicks;
  }
}
