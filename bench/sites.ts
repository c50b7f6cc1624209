import * as present from 'arborcast';
import { hasData, medianFiles, readMedianInstance } from './data.js';
import { type FleetCase, generatedFleet, measuredFleets } from './fleet-cases.js';
import { gapPercent, mean, median, onceMs, report } from './measure.js';
import { released } from './released.js';

/** `chooseRelays`: whole fleets, their growth, and the p-median. */
export async function sites(): Promise<void> {
  if (hasData) {
    const runs = (await measuredFleets()).map(plan);
    report(`chooseRelays on ${runs.length} fleets for 20,000 players`, [
      ['mean % above the optimum', 'worst', 'missed limits', 'first call, ms', 'median ms'],
      [
        mean(runs.map(({ gap }) => gap)),
        Math.max(...runs.map(({ gap }) => gap)),
        String(runs.reduce((sum, { missed }) => sum + missed, 0)),
        runs[0].ms,
        median(runs.map(({ ms }) => ms)),
      ],
    ]);
  }

  const sizes = [200, 2000].map((members) => ({ members, ...plan(generatedFleet(members, 100)) }));
  report('chooseRelays with 100 candidates, capacities and a target', [
    ['members', 'sites', 'missed limits', 'ms', 'of the first'],
    ...sizes.map(({ members, sites, missed, ms }) => [
      String(members),
      String(sites),
      String(missed),
      ms,
      ms / sizes[0].ms,
    ]),
  ]);
  if (hasData) await medians();
}

function plan({ network, options, best }: FleetCase) {
  const start = performance.now();
  const { cost, relays, violations } = present.chooseRelays(network, options);
  const ms = performance.now() - start;
  return { ms, gap: gapPercent(cost.total, best), sites: relays.length, missed: violations.length };
}

/** The OR-Library's instances, beside the released code. */
async function medians(): Promise<void> {
  const versions = [present, await released()];
  const runs = medianFiles().map((file) => {
    const { distances, count, optimum } = readMedianInstance(file);
    return versions.map(({ Network, chooseRelays }) => {
      const network = Network.fromMatrix([...distances.keys()], distances);
      let total = 0;
      const ms = onceMs(() => {
        total = distances.length * chooseRelays(network, { count }).mean;
      });
      return { gap: gapPercent(total, optimum), ms };
    });
  });
  report(`chooseRelays on ${runs.length} p-median instances of 100 to 900 nodes`, [
    ['version', 'mean % above the optimum', 'worst', 'median ms', 'ms in all'],
    ...['present', 'released'].map((name, i) => {
      const [gaps, times] = [runs.map((run) => run[i].gap), runs.map((run) => run[i].ms)];
      return [name, mean(gaps), Math.max(...gaps), median(times), mean(times) * times.length];
    }),
  ]);
}
