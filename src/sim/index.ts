export { type AoiReport, type AoiScenario, simulateAoi } from './aoi.js';
export type { Architecture } from './architectures.js';
export { CITY_COORDINATES, modelledCities } from './cities.js';
export { Crowd, type CrowdOptions } from './crowd.js';
export { type HalfLifeSource, halfLifeTraffic, type Packet } from './half-life.js';
export { overlayOf } from './overlay.js';
export { type QuotaReport, type QuotaScenario, simulateQuota } from './quota.js';
export { type WaxmanOptions, waxmanNetwork } from './waxman.js';
