# Runs `program`, which writes its counts into the folder `counts`, on a mix like a user's project.
set(inputs ${counts}/inputs)
file(REMOVE_RECURSE ${counts})
file(COPY ${project}/bindings/python/irtool DESTINATION ${inputs} FILES_MATCHING PATTERN *.py)
# Enough copies to outweigh the program's start, and the plain Python above.
foreach(copy RANGE 1 40)
  file(COPY ${project}/samples DESTINATION ${inputs}/${copy} FILES_MATCHING PATTERN *.py)
endforeach()

function(train)
  execute_process(COMMAND ${program} ${ARGN} OUTPUT_QUIET ERROR_VARIABLE messages RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The run on the samples ended with ${status}:\n${messages}")
  endif()
endfunction()
# The options make it independent of the folder that it runs in.
train(rewrite -j1 --no-gitignore --to mindspore=2.10 --to torch=2.14 --to numpy=1.26 ${inputs})
foreach(copy RANGE 1 10)
  train(show ${inputs}/${copy}/samples/resnet.py --shape 1x3x32x32)
  train(show ${inputs}/${copy}/samples/gallery.py:UNet --shape Bx3xHxW)
  train(show ${inputs}/${copy}/samples/model.py)
endforeach()
file(REMOVE_RECURSE ${inputs})
file(TOUCH ${counts}/done)
