find_package(pugixml REQUIRED)

millrace_library(aws PUBLIC millrace_net PRIVATE pugixml::pugixml)
