import { ensureBinaries } from '../../src/sandbox/binaries.js';

export async function setup() {
  await ensureBinaries({ progress: console.error });
}
