"""Each way to get the headers without Python gives a program that builds and runs."""

import shutil
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"
VERSION = (Path(__file__).parents[2] / "VERSION").read_text().strip()
ANSWER = "4 2.5\n"


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(CONSUMER, tmp_path / "my project"))


def write_cmake(project, route, language="CXX", target="add_executable(consumer main.cpp)"):
    (project / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.22)
        project(consumer LANGUAGES {language})
        set(CMAKE_{language}_STANDARD 14)
        {route}
        {target}
        target_link_libraries(consumer PRIVATE atomsmith::atomsmith)
        install(TARGETS consumer)
        """
    )


def build_with_cmake(run, project, *options):
    run("cmake", "-Werror=dev", "-GNinja", "-B", "build", *options, cwd=project)
    run("cmake", "--build", "build", cwd=project)


def installed_files(prefix):
    return {path.relative_to(prefix).as_posix() for path in prefix.rglob("*") if path.is_file()}


def test_a_copy_of_the_include_folder(release, project, run):
    shutil.copytree(release / "generated/include", project / "vendor")
    run("c++", "-std=c++17", "-Ivendor", "main.cpp", "-o", "consumer", cwd=project)
    assert run(project / "consumer") == ANSWER


def test_a_meson_subproject(release, project, run):
    shutil.copytree(release, project / "subprojects/atomsmith")
    (project / "subprojects/atomsmith.wrap").write_text(
        "[wrap-file]\ndirectory = atomsmith\n\n[provide]\ndependency_names = atomsmith\n"
    )
    log = run("meson", "setup", "build", "--force-fallback-for=atomsmith", cwd=project)
    assert "catch2" not in log.lower() and "nvcc" not in log
    run("meson", "compile", "-C", "build", cwd=project)
    assert run(project / "build/consumer") == ANSWER


def test_meson_install_and_pkg_config(release, project, run, tmp_path):
    prefix = tmp_path / "prefix"
    bare = ["-Dtests=disabled", "-Dcuda=disabled", "-Dhip=disabled"]
    run("meson", "setup", tmp_path / "build", release, f"--prefix={prefix}", *bare)
    run("meson", "install", "-C", tmp_path / "build")
    assert installed_files(prefix / "include") == installed_files(release / "generated/include")

    search = {"PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")}
    assert run("pkg-config", "--modversion", "atomsmith", **search).strip() == VERSION
    assert run("pkg-config", "--cflags", "--libs", "atomsmith", **search).strip() == f"-I{prefix}/include"
    run("meson", "setup", "build", cwd=project, **search)
    run("meson", "compile", "-C", "build", cwd=project)
    assert run(project / "build/consumer") == ANSWER


def test_cmake_find_package(cmake_prefix, release, project, run):
    assert installed_files(cmake_prefix / "include") == installed_files(release / "generated/include")
    write_cmake(project, f"find_package(atomsmith {VERSION} EXACT REQUIRED)")
    build_with_cmake(run, project, f"-DCMAKE_PREFIX_PATH={cmake_prefix}")
    assert run(project / "build/consumer") == ANSWER


def test_cmake_refuses_a_newer_version(cmake_prefix, project, run):
    write_cmake(project, "find_package(atomsmith 999 REQUIRED)", language="NONE")
    log = run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={cmake_prefix}", cwd=project, status=1)
    assert f"version: {VERSION}" in log


def test_cmake_with_cuda_as_the_only_language(cmake_prefix, project, run, tool):
    write_cmake(project, "find_package(atomsmith REQUIRED)", "CUDA", "add_library(consumer kernel.cu)")
    cuda = [f"-DCMAKE_CUDA_COMPILER={tool('nvcc')}", "-DCMAKE_CUDA_ARCHITECTURES=90"]
    build_with_cmake(run, project, f"-DCMAKE_PREFIX_PATH={cmake_prefix}", *cuda)
    assert b"largest" in (project / "build/libconsumer.a").read_bytes()


@pytest.mark.parametrize(
    "route",
    [
        'add_subdirectory("{release}" atomsmith)',
        'include(FetchContent)\nFetchContent_Declare(atomsmith URL "{release}")\n'
        "FetchContent_MakeAvailable(atomsmith)",
    ],
    ids=["add_subdirectory", "FetchContent"],
)
def test_cmake_from_source_adds_nothing_to_the_install(route, release, project, run, tmp_path):
    write_cmake(project, route.format(release=release))
    build_with_cmake(run, project, "-DCMAKE_POLICY_DEFAULT_CMP0135=NEW")
    run("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=project)
    assert installed_files(tmp_path / "prefix") == {"bin/consumer"}
    assert run(tmp_path / "prefix/bin/consumer") == ANSWER
