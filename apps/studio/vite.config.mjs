export default {
    base: "./",
    worker: { format: "es" },
    build: { outDir: "../../build/studio", emptyOutDir: true, chunkSizeWarningLimit: 1000 },
    preview: { host: "127.0.0.1" },
};
