import { Command, InvalidArgumentError, Option } from 'commander';
import { ADDRESS } from '../../adapters/ws/tickets.js';
import { ArborcastError } from '../../errors.js';
import { NOT_NEGATIVE, PORT } from '../../options.js';
import { numberFlag } from '../flags.js';
import type { RelayFlags } from './process.js';

function socketAddress(text: string): string {
  if (ADDRESS.accepts(text)) return text;
  throw new InvalidArgumentError(`It must be ${ADDRESS.expected}.`);
}

/** Refuses an address of the wrong kind. The message does not quote it, since it may hold a password. */
function checkOriginAddress(text: string): void {
  const isRedis =
    /^rediss?:\/\//.test(text) && URL.canParse(text) && !/%(?![\da-f]{2})/i.test(text);
  if (isRedis || ADDRESS.accepts(text)) return;
  throw new ArborcastError(
    'INVALID_OPTION',
    '--origin must be a ws://, wss://, redis:// or rediss:// address, with any password percent-encoded.',
  );
}

function yesOrNo(text: string): boolean {
  if (/^(true|1|false|0|)$/.test(text)) return text === 'true' || text === '1';
  throw new InvalidArgumentError('It must be true or false.');
}

/** Parses `--peer`: pairs of an id and an address, with commas between them. A repeated flag adds to them. */
function peers(
  text: string,
  earlier: ReadonlyMap<string, string> = new Map(),
): Map<string, string> {
  const pairs = text.split(',').map((pair) => {
    const [id, address = ''] = pair.trim().split(/=(.*)/);
    return [id, socketAddress(address)] as const;
  });
  return new Map([...earlier, ...pairs]);
}

export function relayCommand(): Command {
  const options = [
    new Option('--id <id>', 'its name, which no other relay has').makeOptionMandatory(),
    new Option(
      '--origin <address>',
      "the origin's ws:// or wss:// address, or a redis:// or rediss:// one",
    ).makeOptionMandatory(),
    new Option('--origin-id <id>', "the origin's name").default('origin'),
    new Option('--name <name>', 'on Redis: the name that the origin uses there'),
    new Option(
      '--cluster [true|false]',
      'on Redis: the address is that of a node of a cluster',
    ).argParser(yesOrNo),
    new Option('--host <host>', 'the interface to listen on').default('127.0.0.1'),
    new Option('--port <n>', 'for clients, peers and /health')
      .argParser(numberFlag(PORT))
      .default(0, 'any free one'),
    new Option('--metrics-port <n>', 'for /metrics, which players must not reach').argParser(
      numberFlag(PORT),
    ),
    new Option('--metrics-host <host>', 'the interface for that port').default('127.0.0.1'),
    new Option(
      '--url <address>',
      'where others reach that port (default: the host and the port)',
    ).argParser(socketAddress),
    new Option('--peer <id=address>', "another way to a relay than that relay's --url").argParser(
      peers,
    ),
    new Option('--cap-to-link <true|false>', 'cap each client at what its link is found to carry')
      .argParser(yesOrNo)
      .default(true),
    new Option('--drain-ms <ms>', 'the longest wait for its clients to move')
      .argParser(numberFlag(NOT_NEGATIVE))
      .default(25_000),
  ];
  const command = new Command('relay').description(
    "serve clients for an origin; the fleet's secret must be in ARBORCAST_SECRET",
  );
  for (const option of options) {
    const variable = `ARBORCAST_${option.name().toUpperCase().replaceAll('-', '_')}`;
    // Kubernetes sets ARBORCAST_PORT to a tcp:// address wherever a service is named arborcast.
    const isServiceLink = variable.endsWith('_PORT') && process.env[variable]?.includes('://');
    command.addOption(isServiceLink ? option : option.env(variable));
  }
  return command.action(async (flags: RelayFlags) => {
    checkOriginAddress(flags.origin);
    // It is no flag, since every user of the machine can read those.
    const secret = process.env.ARBORCAST_SECRET;
    if (!secret)
      throw new ArborcastError(
        'INVALID_OPTION',
        "Set ARBORCAST_SECRET to the secret that the origin's listen has.",
      );
    // `disconnect` is the end of a parent process that has forked this one. A signal may come twice, as when
    // npx passes on what the terminal has sent to both, and must not cut the drain short.
    const stopped = new Promise((resolve) => {
      for (const event of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(event, resolve);
    });
    process.channel?.unref();
    const { runRelay } = await import('./process.js');
    await runRelay(flags, secret, stopped);
  });
}
