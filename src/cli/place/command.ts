import { Command, Option } from 'commander';
import { ArborcastError, printable } from '../errors.js';
import { POSITIVE_COUNT } from '../options.js';
import { chooseRelays, type SiteOptions, type Sites } from '../sites/choose.js';
import { SITE_OBJECTIVES, type SiteObjective } from '../sites/search.js';
import { addFileFlags, addGroupFlags, type GroupFlags, HTML_FLAG, numberFlag } from './flags.js';
import { byNode, chooseMembers, type Fleet, loadFleet, withRole } from './input.js';
import { outputFile } from './output.js';
import { type CurvePoint, curveRows, describeSites, siteRows } from './placement.js';
import { withProgress } from './progress.js';
import { counted, formatTable, say } from './text.js';

/** The curve has about this many points, and runs on to twice the count. */
const CURVE_POINTS = 12;

interface Flags extends GroupFlags {
  readonly count: number;
  readonly minimize?: SiteObjective;
  readonly html?: string;
}

export function placeCommand(): Command {
  const command = new Command('place')
    .description('choose the best sites for a number of relays')
    .argument('<file>', 'the network')
    .requiredOption('--count <n>', 'how many relays', numberFlag(POSITIVE_COUNT))
    .addOption(
      new Option('--minimize <delay>', "of the members' (default: mean)").choices(SITE_OBJECTIVES),
    )
    .option('--json', 'print { relays, homes, mean, worst, curve }')
    .option(...HTML_FLAG);
  const meanings = {
    root: 'the origin, whose route to each relay then counts',
    relays: 'the candidate sites (default: every node)',
  };
  return addFileFlags(addGroupFlags(command, meanings)).action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const write = outputFile('html', flags.html);
  const fleet = await loadFleet(path, flags);
  const { count, minimize, effort, seed } = flags;
  const root = flags.root ?? withRole(fleet, 'root')?.[0];
  if (root !== undefined) fleet.network.indexOf(root, 'root');
  const { members, how } = chooseMembers(fleet, flags, root);
  const candidates = [
    ...new Set(flags.relays ?? withRole(fleet, 'relay') ?? fleet.network.nodes()),
  ];
  const from = root === undefined ? '' : ` Delays count from the root ${printable(root)}.`;
  const note = say(
    `Sites: ${count} of ${counted(candidates.length, 'candidate')}, for ${counted(members.length, 'member')}${how.replace('other ', root === undefined ? '' : 'other ')}.${from} Only delays and weights count.`,
  );
  const options = {
    count,
    candidates,
    members,
    weight: byNode(fleet, 'weight', undefined, 1),
    minimize,
    root,
    effort,
    seed,
  };
  const sites = chooseSites(fleet, options);
  const curve = await withProgress((onProgress) =>
    curveOf(fleet, options, Math.min(candidates.length, Math.max(2 * count, 4)), onProgress),
  );
  const placement = { ...fleet, notes: [...fleet.notes, note], sites, curve, root };
  const { relays, homes, mean, worst } = sites;
  console.log(
    flags.json
      ? JSON.stringify({ relays, homes: Object.fromEntries(homes), mean, worst, curve })
      : [
          formatTable(siteRows(placement)),
          describeSites(placement),
          formatTable(curveRows(placement), 0, 1),
        ].join('\n\n'),
  );
  write?.((await import('./report/placement.js')).placementPage(placement));
}

function chooseSites(
  { network }: Fleet,
  options: SiteOptions & { candidates: readonly string[] },
): Sites {
  try {
    return chooseRelays(network, options);
  } catch (error) {
    if (
      !(error instanceof ArborcastError) ||
      error.code !== 'UNREACHABLE' ||
      options.candidates.length < network.nodeCount
    )
      throw error;
    throw new ArborcastError(
      error.code,
      `${error.message} If some nodes are sites and not members, name them with --relays.`,
    );
  }
}

/** Counts that cannot serve every member are left out. */
function curveOf(
  { network }: Fleet,
  options: SiteOptions,
  most: number,
  onProgress: (done: number, total: number) => void,
): CurvePoint[] {
  const spread = Array.from({ length: CURVE_POINTS }, (_, i) =>
    Math.ceil((most * (i + 1)) / CURVE_POINTS),
  );
  const counts = [...new Set([1, ...spread, options.count])].sort((a, b) => a - b);
  return counts.flatMap((count, i) => {
    onProgress(i, counts.length);
    try {
      const { mean, worst, relays } = chooseRelays(network, { ...options, count });
      return { count, mean, worst, relays };
    } catch (error) {
      if (error instanceof ArborcastError && error.code === 'UNREACHABLE') return [];
      throw error;
    }
  });
}
