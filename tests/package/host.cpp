// A C++ program that has its own runtime loaded, and then opens the library, as an engine opens a plug-in.
#include <dlfcn.h>
#include <sinew/io.h>
#include <sinew/sinew.h>

#include <iostream>
#include <string>

#define FIND(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen((std::string(argv[1]) + "/libsinew_io.so").c_str(), RTLD_NOW) : nullptr;
    if (library == nullptr) {
        std::cerr << (argc == 2 ? dlerror() : "Usage: host LIBRARY_FOLDER") << "\n";
        return 2;
    }
    snw_world_def def;
    snw_world *world = nullptr;
    snw_error error = {};
    FIND(snw_init_world_def)(&def, sizeof def);
    FIND(snw_create_world)(&def, &world, &error);
    std::cout << (world != nullptr ? "it has a world" : error.message) << "\n";
    FIND(snw_destroy_world)(world);
    // The program has to exit cleanly after this too.
    dlclose(library);
    return 0;
}
