import { ArborcastError, show } from '../../errors.js';

export const CLUSTER_REMEDY =
  'It is a node of a cluster. Pass a Cluster of ioredis, or give arborcast relay --cluster.';

/** The first word of an error that Redis has answered with; undefined for any other error. */
export function replyCode(error: unknown): string | undefined {
  const { name, message } = error as Error;
  return name === 'ReplyError' ? message.split(' ')[0] : undefined;
}

/** An error from the client, with its remedy. `prefix` begins the world's keys and channels. */
export function explain(cause: unknown, prefix: string): ArborcastError {
  if (cause instanceof ArborcastError) return cause;
  const { message } = cause as Error;
  const code = replyCode(cause);
  if (code === undefined)
    return new ArborcastError('UNREACHABLE', `Redis cannot be reached: ${message}`, { cause });
  const remedies: Record<string, string> = {
    NOPERM: `Allow this user +@pubsub +@connection +get +set +exists +info, on a cluster +cluster|slots +cluster|info, and the keys and channels ${show(`${prefix}*`)}.`,
    MOVED: CLUSTER_REMEDY,
    OOM: 'Free some of its memory, or raise its maxmemory.',
    READONLY: 'It is a replica. Connect to the primary.',
    CLUSTERDOWN: 'Bring back the nodes that have failed.',
    NOAUTH: 'Give the client a password.',
  };
  const isOfLogin = code === 'NOAUTH' || code === 'WRONGPASS';
  const text = `Redis has answered ${show(message)}. ${remedies[code] ?? ''}`.trim();
  return new ArborcastError(isOfLogin ? 'UNREACHABLE' : 'INVALID_STATE', text, { cause });
}
