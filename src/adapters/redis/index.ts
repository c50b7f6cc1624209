export type { Attachment, RedisOptions } from './connection.js';
export { attachOrigin } from './origin.js';
export { attachRelay } from './relay.js';
