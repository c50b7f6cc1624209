import type { Path } from '../../wire/messages.js';

/** The paths on which recent ticks' packets were sent, to tell who is left waiting when a link on them is lost. */
export class PathsInFlight {
  #ticks: { readonly tick: number; readonly paths: readonly Path[] }[] = [];

  /** `completedTick` is the last that every relay on those paths has completed. */
  add(tick: number, paths: readonly Path[], completedTick: number): void {
    this.#ticks = this.#ticks.filter((sent) => sent.tick > completedTick);
    if (paths.length > 0) this.#ticks.push({ tick, paths });
  }

  /** By relay: the last tick of which a packet was to reach it over a link between two relays that `isLost`. */
  lastTicksOver(isLost: (from: string, to: string) => boolean): Map<string, number> {
    const lastTicks = new Map<string, number>();
    const visit = (from: string, { next }: Path, tick: number, isCutOff: boolean): void => {
      for (const [to, path] of next) {
        const isBelowLoss = isCutOff || isLost(from, to);
        if (isBelowLoss && path.isForNode) lastTicks.set(to, tick);
        visit(to, path, tick, isBelowLoss);
      }
    };
    for (const { tick, paths } of this.#ticks)
      for (const { next } of paths)
        for (const [relay, path] of next) visit(relay, path, tick, false);
    return lastTicks;
  }
}
