// Checks the options that a group is given for itself.
import { ArborcastError, show, showAll } from '../errors.js';
import { toId } from '../ids.js';
import { checkOptions } from '../options.js';
import type { Forest } from './forest/forest.js';
import { CONFIGURE_RULES, type Configuration, type ConfigureOptions } from './options.js';
import type { Request } from './revision/transaction.js';
import { lostFunctionsOf } from './saved/configurations.js';
import { withArrays } from './settings.js';

/** All of a group's own options, after these have been added to those that it has. */
export function configurationOf(
  forest: Forest,
  name: string,
  options: ConfigureOptions | null,
): Configuration {
  if (options === null) return {};
  checkOptions('configure', options, CONFIGURE_RULES);
  const { network, settings, configurations } = forest;
  const given = withArrays(options);
  const { root, server, relays } = given;
  if (typeof root === 'string' || typeof root === 'number') network.indexOf(root, 'root');
  const stranger = [...(relays ?? [])].map(toId).find((id) => !settings.pool.has(id));
  if (stranger !== undefined) throw outsideError('relay', stranger);
  if (server !== undefined && server !== null && !forest.isServer(toId(server)))
    throw outsideError('server', toId(server));
  const changed = Object.entries(given).filter(([, value]) => value !== undefined);
  const all = { ...configurations.get(name)?.options, ...Object.fromEntries(changed) };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
}

/** Nobody may join a group whose functions were lost in saving, since those have no answer for a newcomer. */
export function checkJoinable({ configurations }: Forest, requests: readonly Request[]): void {
  for (const request of configurations.size > 0 ? requests : []) {
    if (request.kind !== 'join' && request.kind !== 'join as leaf') continue;
    const lost = lostFunctionsOf(configurations.get(request.group)?.options ?? {});
    if (lost.length === 0) continue;
    throw new ArborcastError(
      'INVALID_STATE',
      `The group ${show(request.group)} was saved with a function for ${showAll(lost)}, which JSON cannot hold. Give that to \`configure\` again before anybody joins.`,
    );
  }
}

function outsideError(role: string, id: string): ArborcastError {
  return new ArborcastError(
    'INVALID_OPTION',
    `The ${role} ${show(id)} is not in the manager's pool. Put it there first, with addNode(id, { pool: true }).`,
  );
}
