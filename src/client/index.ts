export { ArborcastError, type ErrorCode } from '../errors.js';
export { Router } from '../router/router.js';
export type { Routes } from '../routes.js';
export { View } from '../world/view.js';
export { type DialOptions, dial, type Session } from './dial.js';
