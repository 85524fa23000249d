// Loaded into the kygraph under test. On SIGUSR2 it collects garbage and prints what is left.
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  process.stdout.write(`heap ${heapUsed + arrayBuffers}\n`);
});
