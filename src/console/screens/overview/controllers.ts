import type { ControllerType } from '../../operations.generated.js';

export const CONTROLLERS: Record<ControllerType, { title: string; screen: string }> = {
  UPDATE_REQUEST: { title: 'Update requests', screen: 'backlog' },
  TTL: { title: 'TTL', screen: 'deletions' },
  POLICY_CACHE: { title: 'Policy cache', screen: 'policies' },
  GLOBAL_CONTEXT: { title: 'Global context', screen: 'context' },
  RESOURCE_HASH: { title: 'Resource hashes', screen: 'hashes' },
  RESULT: { title: 'Results', screen: 'results' },
  TRIGGER: { title: 'Triggers', screen: 'policies' },
};
