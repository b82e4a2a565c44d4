cmake_minimum_required(VERSION 3.16)
project(tracevet_example LANGUAGES CXX)

find_package(tracevet 0.1 REQUIRED)

add_executable(vet_products vet_products.cpp)
target_link_libraries(vet_products PRIVATE tracevet::tracevet)
