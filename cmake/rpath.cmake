# kalta_find_libraries_in(<target> <folder>...) gives a target that is installed one search path, for
# the build tree and the installed tree alike. If they differed, CMake would pad the first with an
# empty element, which the loader takes for the current folder.
function(kalta_find_libraries_in target)
  list(REMOVE_DUPLICATES ARGN)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}" BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
