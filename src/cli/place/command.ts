import { Command, Option } from 'commander';
import { COUNT } from '../../options.js';
import { SITE_OBJECTIVES } from '../../sites/options.js';
import { CHARGE, LIMIT } from '../../trees/problem/options.js';
import {
  addFileFlags,
  addGroupFlags,
  HTML_FLAG,
  ids,
  MISSED_A_LIMIT,
  numberFlag,
  shareFlag,
} from '../flags.js';
import { outputFile } from '../output.js';
import { formatTable } from '../text.js';
import { describeAlternatives, describeAnswer } from './answer.js';
import { toJson } from './json.js';
import { planFleet } from './planning.js';
import { loadRequest, type PlaceFlags } from './request.js';
import { curveRows, lossRows, siteRows } from './tables.js';

export function placeCommand(): Command {
  const command = new Command('place')
    .description(
      'plan a fleet: its sites, feeds, homes and bill; the exit status is 2 if it misses a limit',
    )
    .argument(
      '[file]',
      'the network; or a table of nodes with coordinates, from which delays are modelled',
    )
    .option('--count <n>', 'the most sites, the existing ones included', numberFlag(COUNT))
    .addOption(
      new Option(
        '--minimize <what>',
        "the members' mean delay (default), their worst, or the bill",
      ).choices(SITE_OBJECTIVES),
    )
    .option('--json', 'print the plan as JSON, which an Origin can follow')
    .option(...HTML_FLAG);
  addGroupFlags(command, {
    root: 'the origin, which feeds the sites and may serve members',
    relays: 'the candidate sites (default: by role, else those with a rent, else every node)',
  })
    .option('--existing <ids>', 'sites that stay', ids)
    .optionsGroup('Limits:')
    .option('--capacity <weight>', 'the most that a site or the root serves', numberFlag(LIMIT))
    .option(
      '--target-delay <delay>',
      'the delay that most members are to be within',
      numberFlag(LIMIT),
    )
    .option('--target-share <share>', 'how many, by weight: 0.95 or 95% (default: all)', shareFlag)
    .option('--max-delay <delay>', 'the most for any member', numberFlag(LIMIT))
    .option(
      '--hop-delay <delay>',
      'added at each site that passes an update on',
      numberFlag(CHARGE),
    )
    .optionsGroup('The bill, for a period such as a month:')
    .option('--rent <cost>', 'for each site', numberFlag(CHARGE))
    .option(
      '--per-weight <amount>',
      "the traffic to each player, such as in GB if a link's cost is for one",
      numberFlag(CHARGE),
    )
    .option(
      '--per-relay <amount>',
      'the traffic to each site, in the same unit',
      numberFlag(CHARGE),
    );
  return addFileFlags(command).action(run);
}

async function run(path: string | undefined, flags: PlaceFlags): Promise<void> {
  const write = outputFile('html', flags.html);
  const result = await planFleet(await loadRequest(path, flags));
  const losses = lossRows(result);
  console.log(
    flags.json
      ? toJson(result)
      : [
          describeAnswer(result).join('\n'),
          formatTable(siteRows(result), result.options.root === undefined ? 1 : 2),
          ...(losses.length > 1 ? [formatTable(losses, 1, 1)] : []),
          describeAlternatives(result).join('\n'),
          formatTable(curveRows(result), 0, 1),
        ].join('\n\n'),
  );
  write?.((await import('../report/fleet.js')).fleetPage(result));
  if (result.plan.violations.length > 0) process.exitCode = MISSED_A_LIMIT;
}
