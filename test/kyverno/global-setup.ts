import { ensureKyverno } from '../../src/sandbox/kyverno/programs.js';
import { helm } from '../support/chart.js';

export async function setup() {
  if (!helm) throw new Error("helm is not on PATH, and is needed to render the RBAC of kygraph's chart");
  await ensureKyverno({ progress: console.error });
}
