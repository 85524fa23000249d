import type { KubeClient } from '../../kube/client/client.js';
import type { Caller } from '../../resolvers/common/viewer.js';

/** Turns an `Authorization` value into a caller, or throws a coded error. `address` is where it came from. */
export type Authenticator = (authorization: string | undefined, address: string) => Caller | Promise<Caller>;

/** Like `kubectl proxy`: whoever can reach the port acts as the kubeconfig's user. */
export function trustEveryone(client: KubeClient): Authenticator {
  const caller: Caller = { name: undefined, client, decide: () => true, confirm: () => Promise.resolve() };
  return () => caller;
}
