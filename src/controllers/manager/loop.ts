import type { StatusReader } from '../../kube/cache/cache-status.js';

export const CONTROLLER_TYPES = [
  'GLOBAL_CONTEXT',
  'POLICY_CACHE',
  'RESOURCE_HASH',
  'TTL',
  'UPDATE_REQUEST',
  'TRIGGER',
  'RESULT',
] as const;

export type ControllerType = (typeof CONTROLLER_TYPES)[number];

/** What a stop does to the loops of each controller. */
export const STOP_EFFECT = {
  GLOBAL_CONTEXT: 'drops-data',
  POLICY_CACHE: 'refused',
  RESOURCE_HASH: 'drops-data',
  TTL: 'halts-writes',
  UPDATE_REQUEST: 'halts-writes',
  TRIGGER: 'halts-writes',
  RESULT: 'drops-data',
} as const satisfies Record<ControllerType, string>;

/** Something that keeps a cache current. The supervisor decides when it runs. */
export interface Loop {
  readonly id: string;
  readonly name: string;
  readonly controller: ControllerType;
  /** A controller keeps running under a stop, so that its children can still be listed. */
  readonly role: 'controller' | 'child';
  readonly status: StatusReader;
  /**
   * Runs until `signal` fires, and touches no store after that. It is called again for a requeue or a resume,
   * with whatever data it has kept.
   */
  run(signal: AbortSignal): Promise<void>;
  /** Drops the loop's data, because it has been stopped or is no longer wanted. */
  release?(): void;
}

export function controllerName(type: ControllerType): string {
  return type.toLowerCase().replace('_', '-');
}

export function controllerId(type: ControllerType): string {
  return `controller/${controllerName(type)}`;
}

export abstract class Controller implements Loop {
  readonly role = 'controller';
  readonly id: string;
  readonly name: string;
  abstract readonly status: StatusReader;

  constructor(readonly controller: ControllerType) {
    this.id = controllerId(controller);
    this.name = controllerName(controller);
  }

  abstract run(signal: AbortSignal): Promise<void>;
}
