# Writes OUTPUT, a C++ file that holds the text of every shader in FOLDER.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.glsl)
set(code "#include \"viewer/gl/embedded_shaders.h\"\n\n")
string(APPEND code "const char* talus::viewer::gl::embedded_shader(std::string_view name) {\n")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND code "  if (name == \"${name}\") return R\"glsl(${text})glsl\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return nullptr;\n}\n")
