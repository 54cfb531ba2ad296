// Runs a WASI command under node, with the working folder as its root: run-wasi.mjs MODULE [ARG...]

import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { "/": "." }, returnOnExit: true });
// node 20 can crash in a long run if wasm calls its WASI functions directly, so JavaScript goes between.
const wrapped = Object.entries(wasi.wasiImport).map(([name, call]) => [name, (...values) => call(...values)]);
const module = await WebAssembly.compile(readFileSync(args[0]));
const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: Object.fromEntries(wrapped) });
process.exitCode = wasi.start(instance);
