#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { ArborcastError } from '../errors.js';
import { compareCommand } from './compare.js';
import { inFlags } from './flags.js';
import { placeCommand } from './place/command.js';
import { relayCommand } from './relay/command.js';
import { aoiCommand } from './simulate-aoi.js';
import { quotaCommands } from './simulate-quota.js';
import { treeCommand } from './tree.js';

const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const simulate = new Command('simulate').description('run a seeded experiment');
for (const command of [aoiCommand(), ...quotaCommands()]) simulate.addCommand(command);

try {
  await new Command('arborcast')
    .description(manifest.description)
    .version(manifest.version)
    .addCommand(compareCommand())
    .addCommand(treeCommand())
    .addCommand(placeCommand())
    .addCommand(simulate)
    .addCommand(relayCommand())
    .parseAsync();
} catch (error) {
  if (!(error instanceof ArborcastError)) throw error;
  console.error(`error: ${inFlags(error.message)}`);
  process.exitCode = 1;
}
