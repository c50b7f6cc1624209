export type { Attachment, RedisOptions } from './broker.js';
export { attachOrigin } from './origin.js';
export { attachRelay } from './relay.js';
