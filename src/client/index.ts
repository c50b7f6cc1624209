export { ArborcastError, type ErrorCode } from '../errors.js';
export { Router, type RouterEvents } from '../router/router.js';
export type { Routes } from '../routes.js';
export { View, type ViewEvents } from '../world/view.js';
export { type DialOptions, dial, type Session } from './dial.js';
