fn main() -> std::process::ExitCode {
    timestamps::cli::main()
}
