"""The CMake targets ask for C++17 in a directory's own languages, whatever other directories enable."""

import json
import shutil

import pytest

SOURCES = {"CXX": "a.cpp", "CUDA": "a.cu", "HIP": "a.hip"}


@pytest.fixture
def configure(run, tool, atomsmith_command, tmp_path):
    def with_lists(text, *options):
        (tmp_path / "CMakeLists.txt").write_text(text)
        (tmp_path / "spec.yaml").write_text("version: 1\nextends: default\n")
        command = f"-DATOMSMITH_EXECUTABLE={atomsmith_command}"
        return run("cmake", "-Werror=dev", "-GNinja", "-B", "build", command, *options, cwd=tmp_path)

    return with_lists


@pytest.mark.parametrize("route", ["installed", "from source"])
def test_each_directory_has_one_language(route, configure, cmake_prefix, release, tool, rocm, tmp_path):
    def directory(language):
        folder = tmp_path / language
        folder.mkdir()
        (folder / SOURCES[language]).touch()
        (folder / "CMakeLists.txt").write_text(
            f"enable_language({language})\nset(CMAKE_{language}_STANDARD 14)\n"
            f"set(CMAKE_{language}_EXTENSIONS OFF)\n"
            + "".join(
                f"add_library({name}_{language} OBJECT {SOURCES[language]})\n"
                f"target_link_libraries({name}_{language} PRIVATE {target})\n"
                for name, target in [("bundled", "atomsmith::atomsmith"), ("own", "mylib")]
            )
        )
        return f"add_subdirectory({language})"

    languages = list(SOURCES)
    lines = [
        "cmake_minimum_required(VERSION 3.22)",
        "project(app NONE)",
        "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)",
        "find_package(atomsmith REQUIRED)" if route == "installed" else f'add_subdirectory("{release}" as)',
        "atomsmith_generate(mylib SPEC spec.yaml)",
        *map(directory, languages),
    ]
    cuda = [f"-DCMAKE_CUDA_COMPILER={tool('nvcc')}", "-DCMAKE_CUDA_ARCHITECTURES=90"]
    hip = [f"-DCMAKE_HIP_COMPILER={tool('clang++-19')}", f"-DCMAKE_HIP_COMPILER_ROCM_ROOT={rocm}"]
    hip += ["-DCMAKE_HIP_ARCHITECTURES=gfx942", "-DCMAKE_HIP_FLAGS=-nogpulib -nogpuinc"]
    # Nothing is built, so CMake need not try the compilers.
    trusted = [
        f"-DCMAKE_{each}_{fact}=ON" for each in languages for fact in ("COMPILER_WORKS", "ABI_COMPILED")
    ]
    configure("\n".join(lines), f"-DCMAKE_PREFIX_PATH={cmake_prefix}", *cuda, *hip, *trusted)
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    assert ["-std=c++17" in entry["command"] for entry in commands] == [True] * 2 * len(languages)


def test_a_copied_recipe_under_older_policies(configure, release, tmp_path):
    shutil.copy(release / "cmake/atomsmith-generate.cmake", tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/CMakeLists.txt").write_text("atomsmith_generate(mylib SPEC ../spec.yaml)")
    log = configure(
        """cmake_minimum_required(VERSION 3.16)
        project(app NONE)
        include(atomsmith-generate.cmake NO_POLICY_SCOPE)
        add_subdirectory(sub)
        cmake_policy(GET CMP0116 mine)
        message(STATUS "the project's own policy is <${mine}>")
        """
    )
    assert "CMP0116" not in log
    assert "policy is <>" in log
