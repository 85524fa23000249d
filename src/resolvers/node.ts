import type { Context } from './context.js';
import { findLoop, type LoopState } from './control-loops.js';
import { type Expiry, findExpiryById } from './expiries.js';
import { type CachedPolicy, findPolicyById } from './policies.js';
import { findHashById, type ResourceHash } from './resource-hashes.js';
import { findRequestById, type UpdateRequest } from './update-requests.js';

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
