# Lets clangd and the linters parse a header where it lies. Some of its includes are printed from templates, so all of
# them are looked up in generated/.
{
  version: 0,
  overlay-relative: true,
  root-relative: overlay-dir,
  roots: [
    {type: directory-remap, name: common, external-contents: ../generated/include/atomsmith},
    {type: directory-remap, name: ., external-contents: ../generated/include/atomsmith/detail},
    {type: file, name: ../macros.hpp, external-contents: ../generated/include/atomsmith/macros.hpp},
  ],
}
