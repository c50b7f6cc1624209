export { ArborcastError, type ErrorCode } from '../errors.js';
export { View } from '../world/view.js';
export { type DialOptions, dial, type Session } from './dial.js';
