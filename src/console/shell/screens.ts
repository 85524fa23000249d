import type { ComponentType } from 'react';
import { Drift } from '../screens/drift/drift.js';
import { FleetScreen } from '../screens/fleet/fleet.js';
import { Entries } from '../screens/global-context/entries.js';
import { Timeline } from '../screens/history/history.js';
import { Migrations } from '../screens/migration/migrations.js';
import { Overview } from '../screens/overview/overview.js';
import { Policies } from '../screens/policy-cache/policies.js';
import { Reports } from '../screens/reports/reports.js';
import { Hashes } from '../screens/resource-hash/hashes.js';
import { Results } from '../screens/results/results.js';
import { Deletions } from '../screens/ttl/deletions.js';
import { Backlog } from '../screens/update-request/backlog.js';
import type { IconName } from '../ui/icon.js';

export interface Screen {
  readonly path: string;
  readonly title: string;
  readonly icon: IconName;
  readonly View: ComponentType;
}

/** In the order of their number keys. The tenth has 0. */
export const SCREENS: readonly Screen[] = [
  { path: '', title: 'Overview', icon: 'pulse', View: Overview },
  { path: 'backlog', title: 'Backlog', icon: 'stack', View: Backlog },
  { path: 'deletions', title: 'Deletions', icon: 'clock', View: Deletions },
  { path: 'policies', title: 'Policies', icon: 'shield', View: Policies },
  { path: 'context', title: 'Context', icon: 'braces', View: Entries },
  { path: 'hashes', title: 'Hashes', icon: 'hash', View: Hashes },
  { path: 'reports', title: 'Reports', icon: 'page', View: Reports },
  { path: 'drift', title: 'Drift', icon: 'fork', View: Drift },
  { path: 'results', title: 'Results', icon: 'good', View: Results },
  { path: 'migration', title: 'Migration', icon: 'move', View: Migrations },
  { path: 'history', title: 'History', icon: 'past', View: Timeline },
];

export const FLEET_SCREEN: Screen = { path: 'fleet', title: 'All clusters', icon: 'grid', View: FleetScreen };
