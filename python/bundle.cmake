# kalta_bundle(<folder> <command> <extension>) installs the libraries that those two load, each under
# the name it is loaded by, so that a wheel needs only the C and C++ runtimes.
function(kalta_bundle folder command extension)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${command}" MODULES "${extension}"
       RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX by_two_paths
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
  foreach(name IN LISTS by_two_paths_FILENAMES)
    list(GET by_two_paths_${name} 0 library)
    list(APPEND libraries "${library}")
  endforeach()

  set(destination "${CMAKE_INSTALL_PREFIX}/${folder}")
  foreach(library IN LISTS libraries)
    get_filename_component(name "${library}" NAME)
    get_filename_component(file "${library}" REALPATH)
    file(INSTALL "${file}" DESTINATION "${destination}" RENAME "${name}")
    if(name MATCHES "^libkalta")
      file(RPATH_SET FILE "$ENV{DESTDIR}${destination}/${name}" NEW_RPATH "$ORIGIN")
    endif()

    # Each library's licence travels with it. Debian keeps that under the name of the package.
    execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    set(notice "/usr/share/doc/${package}/copyright")
    if(package AND EXISTS "${notice}")
      file(READ "${notice}" text)
      string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" cited "${text}")
      foreach(licence IN LISTS notice cited)
        get_filename_component(licence "${licence}" REALPATH)
        if(EXISTS "${licence}")
          file(INSTALL "${licence}" DESTINATION "${destination}/licenses/${package}")
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()
