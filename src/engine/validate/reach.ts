import { confine } from '../confined-reader.js';
import { UnsupportedError } from '../plan/plan.js';
import { RoleRefusal } from '../policy/policy-role.js';
import type { EngineReader } from '../reader.js';

/**
 * As `confine`. What a namespaced policy may not read here, Kyverno may, so its result is unknown and no error. The role
 * is asked for only when a policy reads something.
 */
export function confineValidation(source: EngineReader, policyNamespace: string): EngineReader {
  const plain = confine(source, policyNamespace);
  if (!policyNamespace) return plain;
  const bounded = async <T>(read: (reader: EngineReader) => Promise<T>): Promise<T> => {
    try {
      return await read(confine(source, policyNamespace, await source.policyRole?.()));
    } catch (error) {
      throw error instanceof RoleRefusal ? new UnsupportedError(error.message) : error;
    }
  };
  return {
    ...plain,
    get: (...args) => bounded((reader) => reader.get(...args)),
    list: (...args) => bounded((reader) => reader.list(...args)),
    call: (...args) => bounded((reader) => reader.call(...args)),
  };
}
