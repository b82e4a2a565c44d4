// COMMAND(name) for each function `std::unique_ptr<Command> name_command()`, which name.cpp defines.
COMMAND(run)
COMMAND(doctor)
COMMAND(check)
COMMAND(kernels)
COMMAND(repair)
COMMAND(list)
COMMAND(explain)
