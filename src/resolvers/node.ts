import type { Context } from './common/context.js';
import { findLoop, type LoopState } from './manager/control-loops.js';
import { type CachedPolicy, findPolicyById } from './policy-cache/policies.js';
import { findHashById, type ResourceHash } from './resource-hash/hashes.js';
import { type Expiry, findExpiryById } from './ttl/expiries.js';
import { findRequestById, type UpdateRequest } from './update-request/requests.js';

export type Node = LoopState | CachedPolicy | ResourceHash | Expiry | UpdateRequest;

export async function findNode(context: Context, id: string): Promise<Node | null> {
  if (id.includes('/')) return findLoop(context, id);
  return (
    (await findHashById(context, id)) ??
    (await findPolicyById(context, id)) ??
    (await findExpiryById(context, id)) ??
    findRequestById(context, id)
  );
}
