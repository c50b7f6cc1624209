export { ArborcastError, type ErrorCode } from './errors.js';
export { type FanoutOptions, TreeFanout, type Update } from './fanout/fanout.js';
export { DynFilter } from './filter/dynfilter.js';
export type { BudgetOptions, FilterOptions } from './filter/options.js';
export type { SavedSpending, SavedSpendingV1 } from './filter/saved-spending.js';
export type { Shortfall } from './filter/shortfall.js';
export type { Tier } from './filter/tiers.js';
export { VerdunGroups, type VerdunOptions } from './filter/verdun.js';
export { AoiManager, type AoiOptions } from './groups/aoi.js';
export type { Change, Connection, GroupChange } from './groups/change.js';
export { type Failure, simulateFailure } from './groups/failure.js';
export type { Detachment } from './groups/limits/detachment.js';
export type { Load } from './groups/limits/load.js';
export { GroupManager, type GroupOptions } from './groups/manager.js';
export type { ConfigureOptions, Strategy } from './groups/options.js';
export type { SavedGroups } from './groups/saved/format.js';
export type { NodeId } from './ids.js';
export { InterestGrid, type SubscriptionChange } from './interest/grid.js';
export type { GridOptions } from './interest/tiling.js';
export type { WeightAttributes } from './network/model/graphology.js';
export { Network } from './network/model/network.js';
export type {
  Link,
  LinkChange,
  LinkInput,
  LoadOptions,
  NetworkOptions,
} from './network/model/values.js';
export { bestConnected } from './reducers/pool.js';
export { type ReducerName, reducers } from './reducers/reduce.js';
export { Reducer, type ReducerOptions, type Reduction } from './reducers/reducer.js';
export type { OriginOptions } from './relay/origin-side/options.js';
export { Origin, type OriginEvents } from './relay/origin-side/origin.js';
export type { Pings } from './relay/origin-side/remote-viewers.js';
export type { OriginStats } from './relay/origin-side/stats.js';
export {
  Relay,
  type RelayEvents,
  type RelayOptions,
  type RelayStats,
} from './relay/relay-side/relay.js';
export type {
  Broker,
  BrokerLink,
  Clock,
  KeyedEndpoint,
  LinkEndpoint,
  RelayLink,
} from './relay/transport.js';
export type {
  Client,
  ClientEndpoint,
  Endpoint,
} from './replication/clients/connection.js';
export type { EntityOptions, Visibility } from './replication/game/entity-options.js';
export type { Explanation } from './replication/game/explain.js';
export type { Vantage, Viewer, ViewerStats } from './replication/game/game-viewer.js';
export { RouterQuota } from './router/quota.js';
export { Router, type RouterEvents, type RouterLink, type RouterOptions } from './router/router.js';
export {
  Thinning,
  type ThinningOptions,
  type ThinningRates,
  type TrafficReport,
} from './router/thinning.js';
export type { Source } from './router/types.js';
export type { GroupRoute, Routes } from './routes.js';
export { chooseRelays } from './sites/choose.js';
export type { SiteLoss } from './sites/loss.js';
export type { DelayTarget, SiteOptions, SiteTraffic } from './sites/options.js';
export type { Bill, Site, Sites, SiteViolation } from './sites/result.js';
export type { TreeAlgorithm, TreeRequest } from './trees/algorithms/custom.js';
export { type AlgorithmName, algorithms } from './trees/algorithms/registry.js';
export { buildTree, type TreeOptions } from './trees/build.js';
export type { ByNode, Constraints, Objective } from './trees/problem/options.js';
export { checkTree, measureTree } from './trees/result/check.js';
export type { Metrics, Unattainable, Violation } from './trees/result/measure.js';
export type { Edge, Tree } from './trees/result/tree.js';
export type { InputAck, InputNumbering } from './wire/input.js';
export { MAX_MESSAGE_BYTES } from './wire/limits.js';
export type { CloseReason, DisconnectReason } from './wire/reasons.js';
export type { WorldStats } from './world/stats.js';
export { View, type ViewEvents } from './world/view.js';
export {
  type EventOptions,
  type ExpiryOptions,
  type PlacedEventOptions,
  type Recipient,
  type ViewerOptions,
  World,
  type WorldEvents,
  type WorldOptions,
} from './world/world.js';
