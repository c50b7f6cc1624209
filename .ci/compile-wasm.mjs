// The first step of the build: compiles the SIMD kernel into a TypeScript module that holds its bytes.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const folder = 'src/network/kernels/dense';
const flags = '--outFile kernel.wasm -O3 --enable simd --runtime stub --importMemory'.split(' ');
const { error } = await asc.main([`${folder}/settle.as.ts`, ...flags], {
  stderr: process.stderr,
  writeFile: (_name, bytes) =>
    writeFileSync(
      `${folder}/settle-wasm.ts`,
      `// Compiled from settle.as.ts by the build.\nexport const SETTLE_WASM = Uint8Array.of(${bytes.join()});\n`,
    ),
});
if (error) throw error;
