// Times MuJoCo with no Python in the loop. Each function makes one pass over `count` rows of `qpos`.
#include <mujoco/mujoco.h>

void geometry(const mjModel *model, mjData *data, const mjtNum *poses, int count) {
    for (int pose = 0; pose < count; pose++) {
        mju_copy(data->qpos, poses + pose * model->nq, model->nq);
        mj_kinematics(model, data);
        mj_comPos(model, data);
        mj_tendon(model, data);
    }
}

// Each step starts from a standstill, so that a wild pose cannot make the next one unstable.
void step(const mjModel *model, mjData *data, const mjtNum *poses, int count) {
    for (int pose = 0; pose < count; pose++) {
        mju_copy(data->qpos, poses + pose * model->nq, model->nq);
        mju_zero(data->qvel, model->nv);
        mj_step(model, data);
    }
}
