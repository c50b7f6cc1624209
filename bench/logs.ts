import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Random } from '../src/random.js';
import { report } from './measure.js';
import { RELEASED_FOLDER, released } from './released.js';

const PROJECT = fileURLToPath(new URL('..', import.meta.url));
const REGIONS = Array.from({ length: 40 }, (_, i) => `region-${i}`);
const HEAP_MB = 300;

type Probe = Record<'time' | 'from' | 'to', string> & { rtt_ms: number | null };

const FORMS = {
  CSV: { header: 'time,from,to,rtt_ms\n', row: (probe: Probe) => Object.values(probe).join() },
  'JSON lines': { header: '', row: (probe: Probe) => JSON.stringify(probe) },
};

/** Logs of 20 and 200 MB among 40 regions, each read in a new process. The released code gets only the smaller, and any heap. */
export async function logs(): Promise<void> {
  await released();
  const folder = mkdtempSync(join(tmpdir(), 'arborcast-'));
  try {
    const rows = Object.entries(FORMS).map(([name, form]) => {
      const [small, large] = [20, 200].map((megabytes) =>
        writeLog(join(folder, `${name} ${megabytes}`), form, megabytes),
      );
      const [before, first, second] = [
        read(RELEASED_FOLDER, small),
        read(PROJECT, small, HEAP_MB),
        read(PROJECT, large, HEAP_MB),
      ];
      return [
        name,
        first.ms,
        before.ms / first.ms,
        second.ms,
        second.ms / first.ms,
        second.megabytes,
      ];
    });
    report(`Logs, with a heap of ${HEAP_MB} MB`, [
      [
        'form',
        '20 MB, ms',
        'times as fast as released',
        '200 MB, ms',
        'of the 20 MB',
        'peak MB of the process',
      ],
      ...rows,
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function writeLog(path: string, { header, row }: (typeof FORMS)['CSV'], megabytes: number): string {
  const random = new Random(1);
  const probe = (): Probe => {
    const [from, to] = random.sample(REGIONS, 2);
    const rtt = random.below(100) > 0 ? (10_000 + random.below(200_000)) / 1000 : null;
    return { time: '2026-03-01T10:00:00Z', from, to, rtt_ms: rtt };
  };
  appendFileSync(path, header);
  while (statSync(path).size < 1e6 * megabytes)
    appendFileSync(path, Array.from({ length: 2000 }, () => `${row(probe())}\n`).join(''));
  return path;
}

function read(version: string, path: string, heapMb?: number): { ms: number; megabytes: number } {
  const code = `
    const { readNetwork } = await import(${JSON.stringify(pathToFileURL(join(version, 'dist', 'formats', 'index.js')))});
    const start = performance.now();
    await readNetwork(${JSON.stringify(path)});
    console.log(JSON.stringify({ ms: performance.now() - start, megabytes: process.resourceUsage().maxRSS / 1000 }));`;
  const flags = heapMb ? [`--max-old-space-size=${heapMb}`] : [];
  return JSON.parse(
    execFileSync(process.execPath, [...flags, '--input-type=module', '--eval', code], {
      encoding: 'utf8',
    }),
  );
}
